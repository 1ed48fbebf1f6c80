"""What a command or a Python caller asks for, from its start to its end."""
