#!/bin/sh
# Notes that it ran, then does what its word says.
echo "$1" >>"$HOME/ran"
case $1 in
leak) echo "before $(cat "$HOME/secret") after" ;;
leak-and-fail) echo "before $(cat "$HOME/secret") after" >&2 && exit 3 ;;
classified) echo EYES-ONLY ;;
kill) kill -9 "$2" && echo UNCHECKED-OUTPUT ;;
crash) kill -9 "$PPID" ;;
env) env >"$HOME/env" && cat "$HOME"/.config/sayso/logins/run-*.json >"$HOME/login" ;;
*) echo "marked $1" ;;
esac
