# Your rules go in this folder, and apply when you save them.
version: 1
preset: default
