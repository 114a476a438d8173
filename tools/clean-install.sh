#!/usr/bin/env bash
# clean-install.sh DEB   Tries the package, and then a clone of this repository, in a new Debian
# root, as a user who is not root. It needs root itself, and leaves no mount behind.
set -euo pipefail
deb=$(readlink -f "$1")

# The mounts end with their namespace, before the root is removed.
if [ $# -eq 1 ]; then
    checkout=$(git rev-parse --show-toplevel)
    # shellcheck source=tools/packages.sh
    source "$checkout/tools/packages.sh"
    install_packages debootstrap
    work=$(mktemp -d /var/tmp/stackmill-root-XXXXXX)
    trap 'as_root rm -rf --one-file-system "$work"' EXIT
    git clone -q --bare --no-hardlinks "$checkout" "$work/stackmill.git"
    as_root unshare --mount --pid --fork "$0" "$deb" "$work"
    exit
fi

root=$2/root
mkdir -m 755 "$root"

# The new root gets its packages from where this machine does.
# shellcheck disable=SC2016
read -r mirror suite < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
    'Identifier: Packages' 'Label: Debian' | sort -k2 | head -n 1)
debootstrap --variant=minbase --include=sudo "$suite" "$root" "$mirror" >/dev/null
cp /etc/hosts /etc/resolv.conf "$root/etc/"
apt-config dump | grep -i '^Acquire::.*proxy' >"$root/etc/apt/apt.conf.d/proxy" || true
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
# The tests use terminals, and Chromium shared memory.
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
ln -sf pts/ptmx "$root/dev/ptmx"
mount -t tmpfs tmpfs "$root/dev/shm"
chroot "$root" useradd --create-home --shell /bin/bash newcomer
echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/newcomer"
cp "$deb" "$root/tmp/stackmill.deb"
mv "$2/stackmill.git" "$root/srv/"
chroot "$root" chown -R newcomer /srv/stackmill.git

as_newcomer() {
    chroot "$root" su - newcomer -c "bash -euxc $(printf %q "$1")"
}

# shellcheck disable=SC2016
as_newcomer '
    install="sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends"
    sudo apt-get -qq update
    $install /tmp/stackmill.deb >/dev/null
    echo "a;b 1" | stackmill convert - -o a.svg -o a.png -o a.pdf -o a.pb.gz -o a.html
    $install default-jdk-headless git >/dev/null
    stackmill record -o run -- java -version
    stackmill report run -o report
    echo "class A { public static void main(String[] a) { stackmill.Profiler.span(\"a\").close(); } }" >A.java
    stackmill record -o spans -- java -cp /usr/share/java/stackmill.jar A.java
    stackmill summary --json spans | grep -A1 \"spans\" | grep \"a\"
    test -s run/profile.hpl -a -s run/gc.log -a -s report/index.html
    sudo apt-get -qq purge -y --autoremove stackmill default-jdk-headless >/dev/null'
as_newcomer '
    git clone -q file:///srv/stackmill.git
    stackmill/dev demo
    test -s stackmill/build/release/share/java/stackmill.jar
    stackmill/build/release/bin/stackmill record -o second -- java -version
    stackmill/build/release/bin/stackmill report second -o second-report
    stackmill/dev test'
echo "clean-install: passed"
