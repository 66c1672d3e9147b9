#!/bin/sh
# Makes docs/screenshot.png from the real program. It needs tmux.
set -eu
cd "$(dirname "$0")/.."
dir=$(mktemp -d)
screen() { tmux -u -f /dev/null -S "$dir/tmux" "$@"; }
trap 'screen kill-server 2>/dev/null; rm -r "$dir"' EXIT

# await TEXT waits until the screen shows it.
await() {
	tries=0
	until screen capture-pane -p | grep -qF "$1"; do
		tries=$((tries + 1))
		if [ "$tries" -gt 200 ]; then
			screen capture-pane -p >&2
			echo "the screen never showed: $1" >&2
			exit 1
		fi
		sleep 0.1
	done
}

go build -o "$dir/ecsctl" ./cmd/ecsctl
# The wazero that freeze asks for crashes on some processors.
go -C "$dir" mod init screenshot
go -C "$dir" get github.com/charmbracelet/freeze@v0.2.2 github.com/tetratelabs/wazero@v1.12.0
go -C "$dir" build github.com/charmbracelet/freeze

screen new-session -d -x 150 -y 40 \
	"env -u NO_COLOR -u TMUX TERM=xterm-256color COLORTERM=truecolor ECSCTL_HISTORY= '$dir/ecsctl' attach demo:roguelike"
await "1 of 18"
screen send-keys C hp Enter : "watch @player.health.hp" Enter "tick 590" Enter "break on @player.health.hp where new < old" Enter "tick 5000" Enter
await "stopped:"
screen send-keys Escape
await "q quit"
screen send-keys 4 j j j j j j j j j j j j j j
await "w why"
sleep 0.5

# tmux writes only what changes from cell to cell, and freeze wants each style whole.
screen capture-pane -e -p -N | awk '
	function style() { printf "\033[0m%s%s%s", bold, fg, bg }
	{
		n = split($0, parts, /\033\[/)
		style()
		printf "%s", parts[1]
		for (i = 2; i <= n; i++) {
			end = index(parts[i], "m")
			code = substr(parts[i], 1, end - 1)
			if (code ~ /^0/) bold = fg = bg = ""
			if (code ~ /^(0;)?1$/) bold = "\033[1m"
			if (code ~ /^3/) fg = code == "39" ? "" : "\033[" code "m"
			if (code ~ /^4./) bg = code == "49" ? "" : "\033[" code "m"
			style()
			printf "%s", substr(parts[i], end + 1)
		}
		print "\033[0m"
	}' | "$dir/freeze" --language ansi --output docs/screenshot.png \
	--font.family "JetBrains Mono NL" --font.size 16 --line-height 1.25 --background "#16181f" --padding 10 --width 1460 --height 850
chmod 644 docs/screenshot.png
