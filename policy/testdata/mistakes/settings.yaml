preset: careful # want: warning: sayso does not read this file
