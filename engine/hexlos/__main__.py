from hexlos.cli import main

main(prog_name="hexlos")
