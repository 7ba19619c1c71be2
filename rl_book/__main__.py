from rl_book.cli import main

main()
