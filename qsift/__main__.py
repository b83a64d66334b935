from qsift.cli.main import main

main()
