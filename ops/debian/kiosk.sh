# Gives the machine's screen to the room, and gives it back.
# shellcheck shell=sh disable=SC2154

kiosk_login=/etc/pam.d/ghostroom-kiosk
kiosk_rules=/etc/udev/rules.d/90-ghostroom-kiosk.rules
had_desktop=$opt/had-desktop

has_kiosk() { [ -e "$units/ghostroom-kiosk.service" ]; }

install_kiosk_packages() {
    step "Installing the browser for the TV"
    # cage does not start without Xwayland, though Chromium does not use it.
    install_packages cage xwayland chromium fonts-dejavu-core fonts-noto-color-emoji \
        dbus-user-session libpam-systemd pulseaudio-utils
    has_package pulseaudio || install_packages pipewire-pulse wireplumber
}

turn_kiosk_on() {
    add_user ghostroom-kiosk /run/ghostroom-kiosk
    install -m 644 "$shipped/kiosk.pam" $kiosk_login
    install -D -m 644 "$shipped/kiosk.rules" $kiosk_rules
    if_booted udevadm trigger --subsystem-match=input 2>/dev/null || true
    if [ -e "$units/display-manager.service" ] && [ "$(systemctl get-default)" = graphical.target ]; then
        touch "$had_desktop"
        systemctl set-default --quiet multi-user.target
    fi
    install_unit ghostroom-kiosk.service
    if ! is_booted; then
        return
    elif screen_is_in_use; then # perhaps by whoever is reading this
        echo "The TV shows the room from the next start on: sudo reboot"
    else
        systemctl restart --no-block ghostroom-kiosk.service
    fi
}

screen_is_in_use() {
    if systemctl is-active --quiet display-manager.service; then return; fi
    session=$(loginctl show-seat --value --property ActiveSession seat0 2>/dev/null) || true
    [ "$session" ] && [ "$(loginctl show-session --value --property Name "$session")" != ghostroom-kiosk ]
}

turn_kiosk_off() {
    if has_kiosk; then
        remove_unit ghostroom-kiosk.service
        if_booted loginctl terminate-user ghostroom-kiosk 2>/dev/null || true
        if_booted systemctl start --no-block getty@tty1.service || true
    fi
    remove_user ghostroom-kiosk
    rm -rf $kiosk_login $kiosk_rules /run/ghostroom-kiosk
    if [ -e "$had_desktop" ]; then
        systemctl set-default --quiet graphical.target
        rm "$had_desktop"
        echo "The desktop is back from the next start on: sudo reboot"
    fi
}
