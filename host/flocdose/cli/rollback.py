from flocdose.cli.board import Port, Yes, connect, simulated, swap


def command(port: Port = None, yes: Yes = False) -> None:
    """Go back to the model that the board ran before. Doing it twice undoes it."""
    from flocdose.link.updating import verify

    with connect(port) as client:
        report = swap(client, yes, "rollback")
        verify(client, None, report["new"])
        print(f"The {simulated(client)}board now runs model {report['new']}, verified.")
