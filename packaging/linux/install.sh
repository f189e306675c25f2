#!/bin/sh
# Give this user a menu entry, a `phasebrush` command and projects that open on a double click.
# The program stays in this folder, so run this again after moving it. `install.sh --remove` undoes it.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/phasebrush.desktop
type=$data/mime/packages/phasebrush.xml
icon=$data/icons/hicolor/scalable/apps/phasebrush.svg
command=$HOME/.local/bin/phasebrush

case ${1:-} in
"")
    install -D -m 644 "$here/phasebrush.xml" "$type"
    install -D -m 644 "$here/phasebrush.svg" "$icon"
    mkdir -p "$data/applications" "$HOME/.local/bin"
    # A desktop entry escapes twice: once inside the quotes of an argument, and once as a string.
    quoted=$(printf '%s' "$here/phasebrush" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v '^Exec=' "$here/phasebrush.desktop" && printf 'Exec="%s" %%F\n' "$quoted"; } >"$entry"
    if [ -f "$command" ] && [ ! -L "$command" ]; then
        echo "$command is another installation's command, and was left as it is."
    else
        ln -sf "$here/phasebrush" "$command"
    fi
    echo "phasebrush is now in the applications menu. Keep this folder where it is."
    ;;
--remove)
    rm -f "$entry" "$type" "$icon"
    if [ "$(readlink "$command")" = "$here/phasebrush" ]; then rm "$command"; fi
    echo "phasebrush has left the applications menu. Delete this folder to remove the program."
    ;;
*)
    echo "usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac

if command -v update-mime-database >/dev/null && [ -d "$data/mime/packages" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "$data/applications" ]; then
    update-desktop-database "$data/applications"
fi
