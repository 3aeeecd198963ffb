from flocdose.cli.board import Port, Yes, carry_out, connect, simulated


def command(port: Port = None, yes: Yes = False) -> None:
    """Go back to the model that the board ran before. Doing it twice undoes it."""
    from flocdose.jobs import changes
    from flocdose.words.describing import model_text

    with connect(port) as client:
        carry_out(client, yes, changes.rollback(client))
        print(
            f"The {simulated(client)}board now runs model {model_text(client.status())}, verified."
        )
