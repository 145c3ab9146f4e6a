from togaki.cli import main

main()
