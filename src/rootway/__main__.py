from rootway.cli import main

main(prog_name="rootway")
