"""Each job that a person does on a board, for the commands and the console alike."""
