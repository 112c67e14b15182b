from chaintag.cli import main

main()
