from qaviz.cli import main

main()
