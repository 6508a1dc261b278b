package sayso.std.mine # want: reserved
