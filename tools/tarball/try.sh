#!/usr/bin/env bash
# try.sh TARBALL [FOLDER]   Converts, records and reports with the tarball as a plain user, in a root
# that holds only glibc 2.28 and, for recording, a JDK. What it wrote is copied to FOLDER.
set -euo pipefail
checkout=$(dirname "$(readlink -f "$0")")/../..
# shellcheck source=tools/packages.sh
source "$checkout/tools/packages.sh"

# The mounts end with their namespace, before the root is removed.
if [ "$1" != --inside ]; then
    install_tarball_libraries
    [ -d "$CACHE/jdks/21" ] || conda_install jdks/21 --no-deps openjdk=21
    root=$(mktemp -d /var/tmp/stackmill-root-XXXXXX)
    trap 'as_root rm -rf --one-file-system "$root"' EXIT
    as_root unshare --mount --pid --fork "$0" --inside "$1" "$root" "$CACHE"
    [ $# -eq 1 ] || cp -r "$root/work" "$2"
    exit
fi

tarball=$2 root=$3 libraries=$4/tarball/libraries jdk=$4/jdks/21/lib/jvm
chmod 755 "$root"
mkdir "$root"/{lib64,proc,dev,opt,jdk} "$root/opt/any folder"
mkdir -m 1777 "$root"/{tmp,work}
cp "$libraries"/*/sysroot/lib64/{ld-linux-x86-64.so.2,lib{c,m}.so.6,libdl.so.2,libpthread.so.0,librt.so.1} \
    "$root/lib64/"
touch "$root/dev/null"
mount --bind /dev/null "$root/dev/null"
mount -t proc proc "$root/proc"
tar -xzf "$tarball" --strip-components=1 -C "$root/opt/any folder"
jar="/opt/any folder/share/java/stackmill.jar"

stackmill() {
    env -i "$(command -v chroot)" --userspec=1000:1000 "$root" "/opt/any folder/bin/stackmill" "$@"
}

# A missing font or locale shows only as a message, so none is allowed.
printf 'main;größe 3\nmain;parse 5\n' | iconv -f UTF-8 -t UTF-16 >"$root/work/größe.collapsed"
LC_ALL=C.UTF-8 tar -cJf "$root/work/stacks.tar.xz" -C "$root/work" größe.collapsed
said=$(stackmill convert /work/stacks.tar.xz -o/work/a.{svg,png,pdf,pb.gz,html,json} 2>&1) ||
    said="convert failed: $said"
[ -z "$said" ] || { echo "$said" >&2 && exit 1; }
grep -q 'größe' "$root/work/a.svg"
pdffonts "$root/work/a.pdf" | grep -q DejaVuSansMono

cat >"$root/work/Busy.java" <<'JAVA'
class Busy {
    public static void main(String[] arguments) throws Exception {
        try (AutoCloseable span = stackmill.Profiler.span("power")) {
            java.math.BigInteger.valueOf(7).pow(2_000_000);
        }
    }
}
JAVA
"$jdk/bin/javac" -cp "$root$jar" "$root/work/Busy.java"
mount --bind -o ro "$jdk" "$root/jdk"
# conda-forge's JDK leaves these to the system.
cp "$libraries"/lib/{libz.so.1,libstdc++.so.6,libgcc_s.so.1} "$root/lib64/"
stackmill record -o /work/run -- /jdk/bin/java -cp "/work:$jar" Busy
stackmill report /work/run -o /work/report
grep -q 'Busy.main;java.math.BigInteger.pow' "$root/work/report/profile.collapsed"
grep -q '"power"' "$root/work/report/summary.json"
echo "tarball: converts, records and reports on glibc 2.28"
