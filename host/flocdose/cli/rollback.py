from flocdose.cli.board import Port, Yes, carry_out, connect, say_model


def command(port: Port = None, yes: Yes = False) -> None:
    """Go back to the model that the board ran before. Doing it twice undoes it."""
    from flocdose.jobs import changes

    with connect(port) as client:
        carry_out(client, yes, changes.rollback(client))
        say_model(client)
