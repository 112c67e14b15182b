from chaintag.cli import script

script()
