description: The default, with each call of Python's functions.
python: true
