# shellcheck shell=sh disable=SC2154

# The file is never run: a value is taken as it stands, with any $ # \ or space that a password may have.
export_settings() {
    [ -e "$settings" ] || return 0
    [ -r "$settings" ] || fail "The room may not read $settings; run: sudo chown :ghostroom $settings; sudo chmod 640 $settings"
    number=0 cr=$(printf '\r') # a line may end in LF, CR LF or CR
    while read -r line; do
        number=$((number + 1))
        line=${line#export }
        name=${line%%=*} value=${line#*=}
        case $line in '' | '#'*) continue ;; esac
        case $name in
        "$line" | '' | [0-9]* | *[!A-Z0-9_a-z]*) fail "Line $number of $settings must be NAME=value, or begin with #." ;;
        GHOSTROOM_DATA_DIR) fail "Take $name out of $settings; to use another disk, mount it on $data." ;;
        esac
        case $value in \"*\" | \'*\') value=${value#?} value=${value%?} ;; esac
        export "$name=$value"
    done <<END
$(sed "s/$cr*\$//" "$settings" | tr '\r' '\n')
END
}
