description: The default, with POSIX and stdio calls, and their time, bytes and bandwidth for each file.
io: true
