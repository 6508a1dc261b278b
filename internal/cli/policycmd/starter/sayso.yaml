version: 1

# default; careful (running project code asks too); or unattended (what would be asked is denied).
preset: default

# true records verdicts without enforcing them.
observe: false

# The same two settings, by the group of the caller's token.
# groups:
#   ci:
#     preset: unattended

# Shipped packs to switch off. `sayso policy list` shows their names.
packs_off: []
