from flocdose.cli import main

main()
