package sayso.demo

rewrite contains {
	"id": "use_pnpm",
	"reason": "This project uses pnpm.",
	"argv": ["pnpm", "test"],
} if input.action.argv == ["npm", "test"]
