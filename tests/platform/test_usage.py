from togaki.cli import COMMANDS, main


def test_the_help_keeps_each_command_apart_from_its_summary(capsys):
    main(["--help"])
    rows = [line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines() if line.startswith("  ")]
    assert rows == [[name, command.summary] for name, command in COMMANDS.items()]
