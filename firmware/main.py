from flocboard.board import start

start()
