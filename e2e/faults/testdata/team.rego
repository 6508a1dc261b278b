# The fault suite's calls say by their tool what the rules must do with them.
package sayso.team

allow contains {"id": "safe"} if input.call.tool == "safe"

deny contains {"id": "harmful", "reason": "This tool does harm."} if input.call.tool == "harmful"

ask contains {"id": "risky", "reason": "This tool is risky."} if input.call.tool in {"risky", "routine"}

ask contains {"id": "urgent", "reason": "This cannot wait.", "timeout": "1s"} if input.call.tool == "urgent"
