from jdrift.cli import main

main()
