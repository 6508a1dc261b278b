package team # want: would never run

deny contains {"id": "a", "reason": "R."} if input.action.program == "x"
