# From one release to another, or back. While $way_back exists the switch is undecided, and whoever finds it there
# undoes it: this installer, the next one, or after a power cut the unit. Every step of undoing can be repeated.
# shellcheck shell=sh disable=SC2154

switch_to() {
    rm -rf "$way_back.draft"
    mkdir -m 700 "$way_back.draft"
    if [ -e "$current" ]; then ln -s "$(readlink "$current")" "$way_back.draft/release"; fi
    mv "$way_back.draft" "$way_back"
    sync --file-system "$way_back"

    stop_room
    if [ "$1" != "$(readlink "$current")" ]; then
        copy_data || fail "The room's data could not be copied first; see that the disk has space, and run this again."
    fi
    activate "$1" || fail "The room could not be set to start; free some space on the disk, and run this again."
    began=$(date +%s)
    if is_booted && ! opens; then
        journalctl --identifier ghostroom --since "@$began" --lines 12 --output cat --no-pager --quiet >&2
        fail "The room did not open, for the reason above; sudo journalctl -u ghostroom has more."
    fi
    forget_way_back
}

# systemctl returns once all five services answer. A release that cannot show a page is no better than a dead one.
opens() {
    systemctl start ghostroom.service 2>/dev/null &&
        as_room "$shipped/with-settings" python -P -m ghostroom_ops.trial pages
}

go_back() {
    stop_room
    undo_switch || fail "The earlier room could not be put back yet; free some space on the disk, and run this again."
    if [ ! -e "$current" ]; then
        remove_room
    elif is_booted && ! opens; then
        fail "The Ghostroom that you had is back, but does not open either; sudo ghostroom doctor says why."
    fi
}

# The failed release goes before the data comes back, since it may be space that is lacking.
undo_switch() {
    tried=$(readlink "$current") || true
    earlier=$(readlink "$way_back/release") || true
    if [ "$earlier" ]; then point_at "$earlier"; else rm -f "$current"; fi || return
    if [ "$tried" ] && [ "$tried" != "$earlier" ]; then remove_release "$tried"; fi
    put_data_back || return
    if [ "$earlier" ]; then activate "$earlier" || return; fi
    forget_way_back
}

forget_way_back() {
    sync --file-system "$opt" && mv "$way_back" "$way_back.draft" && sync "$opt" && rm -rf "$way_back.draft"
}

# A new release migrates the files, and the old one refuses those. The room's own backup from before a migration
# cannot serve here, since it is taken by the very code that may be broken.
copy_data() {
    what_a_switch_changes -printf '%P\0' >"$way_back/names" &&
        as_room tar --create --directory "$data" --null --files-from - <"$way_back/names" >"$way_back/draft.tar" &&
        sync "$way_back/draft.tar" && mv "$way_back/draft.tar" "$way_back/data.tar" && sync "$way_back"
}

# Without the copy, no new release has been started yet.
put_data_back() {
    [ -e "$way_back/data.tar" ] || return 0
    what_a_switch_changes -exec rm -rf {} + &&
        as_room tar --extract --preserve-permissions --directory "$data" <"$way_back/data.tar" &&
        sync --file-system "$data"
}

# Backups and speech are large, and stay.
what_a_switch_changes() { what_the_room_made ! -name backups ! -name speech "$@"; }

# Takes find's options. A parent may keep voices in the same folder, or photos on the same disk.
what_the_room_made() {
    as_room find "$data/" -mindepth 1 -maxdepth 1 -uid "$(as_room id -u)" ! -name lost+found "$@"
}

remove_data() {
    [ -d "$data" ] || return 0
    what_the_room_made -exec rm -rf {} +
    rmdir "$data" 2>/dev/null || echo "$data stays, since it is a disk or holds files that the room did not make."
}

activate() {
    point_at "$1" && ln -sfn "$shipped/ghostroom" "$wrapper" && install_unit ghostroom.service
}

point_at() { ln -sfn "$1" "$current.draft" && mv -T "$current.draft" "$current"; }

install_unit() {
    cp "$shipped/$1" "$units/$1.draft" && sync "$units/$1.draft" && mv "$units/$1.draft" "$units/$1" &&
        systemctl enable --quiet --no-reload "$1" &&
        if_booted systemctl daemon-reload
}

remove_unit() {
    [ -e "$units/$1" ] || return 0
    if_booted systemctl stop "$1"
    systemctl disable --quiet --no-reload "$1"
    rm "$units/$1"
    if_booted systemctl daemon-reload
}

stop_room() {
    if [ -e "$units/ghostroom.service" ]; then if_booted systemctl stop ghostroom.service; fi
}

remove_room() {
    remove_unit ghostroom.service
    if [ "$(readlink "$wrapper")" = "$shipped/ghostroom" ]; then rm "$wrapper"; fi
    rm -f "$current"
}
