#!/bin/sh
# This script makes the pictures in docs/images, by following the tutorial in the real program.
# It needs tmux, rsvg-convert, ImageMagick and the font DejaVu Sans Mono. On Debian:
#
#	apt-get install tmux librsvg2-bin imagemagick fonts-dejavu-core
#
# Each frame is captured once the screen shows what it should, and has a fixed duration, so the
# pace of the animation does not depend on the machine.
set -eu
cd "$(dirname "$0")/.."
images=$PWD/docs/images
dir=$(mktemp -d)
columns=0
terminal() { tmux -u -f /dev/null -S "$dir/tmux$columns" "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -r "$dir"' EXIT

go build -o "$dir/ecsctl" ./cmd/ecsctl
GOBIN=$dir go install github.com/charmbracelet/freeze@v0.2.2
cd "$dir"

# await PATTERN waits until the screen matches, with no pane out of date, and keeps that screen.
await() {
	for _ in $(seq 600); do
		terminal capture-pane -e -p -N >screen.ansi
		sed "s/$(printf '\033')\[[0-9;]*m//g" screen.ansi >screen.txt
		if grep -qE -e "$1" screen.txt && ! grep -qE 's old|reading…' screen.txt; then
			return
		fi
		sleep 0.05
	done
	cat screen.txt >&2
	echo "the screen never showed: $1" >&2
	exit 1
}

# frame PATTERN HUNDREDTHS [NAME] waits for the screen, and adds it to the animation for that long.
# A frame with a name is also a still picture.
frame() {
	await "$1"
	frames=$((frames + 1))
	cp screen.ansi "$frames.ansi"
	echo "$frames $2" >>frames.txt
	if [ $# -eq 3 ]; then
		cp screen.ansi "$3.still"
	fi
}

press() { terminal send-keys "$@"; }

# enter COMMAND PATTERN types a command at the prompt, and waits for its result.
enter() {
	press -l "$1"
	frame "^ › $(echo "$1" | sed 's/[{}]/./g')" 110
	press Enter
	frame "$2" 50
}

# follow_tutorial COLUMNS ROWS starts the demo, and presses the keys of docs/tutorial.md.
follow_tutorial() {
	columns=$1
	rows=$2
	frames=0
	: >frames.txt
	terminal new-session -d -x "$columns" -y "$rows" \
		"env -u NO_COLOR -u TMUX TERM=xterm-256color COLORTERM=truecolor ECSCTL_HISTORY= XDG_STATE_HOME='$dir' ./ecsctl demo"

	await '@player'
	for _ in $(seq 10); do
		tick=$(sed -n '1s/.*tick \([0-9]*\).*/\1/p' screen.txt)
		frame "running +tick ($(seq -s '|' $((tick + 8)) $((tick + 400)))) " 25 tutorial-start
	done

	press / door
	frame '@door +@2' 100
	press Enter
	await '2/4 Edit'
	press Enter j j j j j +
	frame ' hp +13' 160 tutorial-edit
	press s
	frame '│ energy in tick.*changed +│' 160
	press a regen
	frame '› regen' 90
	press Enter
	frame 'perTurn +1' 130
	press B
	frame 'break on' 130
	press p
	frame '13 → 14' 130
	press p
	frame '14 → 15' 160 tutorial-step
	press w
	frame 'go there' 300 tutorial-why
	press j Enter
	frame ' hp +14 +was' 100
	press ,
	await '│ tick [0-9]+: '
	frame ' hp +13' 50 tutorial-past
	press '$'
	frame ' hp +15' 60

	press : 'drop break all' Enter
	await 'dropped'
	enter 'define burning { damage: int = 1 }' 'defined burning'
	enter 'system burn every 5 ticks { set health.hp -= burning.damage }' 'defined system'
	enter 'add burning to @door' 'damage +1'
	enter 'watch @door.health.hp' 'watch 1'
	enter 'tick 50' ' hp +9'
	press Escape
	await 'q quit'
	press 7
	frame 'min 9' 350 tutorial-prototype
	terminal kill-server
}

# render SCREEN PNG draws a captured screen.
render() {
	# tmux writes only what changes from cell to cell, and freeze wants each style whole.
	awk '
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
		}' "$1" | ./freeze --language ansi --output screen.svg --background '#16181f' --padding 10 \
		--font.family 'DejaVu Sans Mono' --font.size 15 --line-height 1.2 \
		--width $((columns * 9 + 20)) --height $((rows * 18 + 24)) >/dev/null
	rsvg-convert --output "$2" screen.svg
}

mkdir -p "$images"

follow_tutorial 80 24
for still in *.still; do
	render "$still" still.png
	convert still.png -strip +dither -colors 255 "$images/${still%.still}.png"
done

follow_tutorial 120 36
render tutorial-step.still still.png
convert still.png -strip +dither -colors 255 "$images/inspector.png"
set --
while read -r number duration; do
	render "$number.ansi" "$number.png"
	set -- "$@" -delay "$duration" "$number.png"
done <frames.txt
convert "$@" +dither +remap -layers Optimize "$images/demo.gif"
