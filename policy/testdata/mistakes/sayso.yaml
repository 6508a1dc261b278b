version: 2 # want: upgrade sayso
preset: carefull # want: there is no preset
obsrve: true # want: did you mean observe?
groups:
  ci: {observe: perhaps} # want: true or false
packs_off: [gitt] # want: did you mean git?
