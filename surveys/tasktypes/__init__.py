"""Task types. Each is a folder that says how its items are chosen, shown, scored and imitated.

A folder has two halves. Its `block`, `frozen` and `steps` serve participants, so they stay light;
`registry` lists them. Its `designer` draws and checks items with pandas, in a worker or a command;
`designers` lists those.
"""
