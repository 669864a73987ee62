from brainkin.cli import main

main(prog_name="brainkin")
