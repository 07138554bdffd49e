# Writes each kind of package to PACKAGES. make_deb, make_rpm and make_tarball get a folder that holds `tree`.
# All compress with gzip, which every version of dpkg and rpm reads.
# shellcheck shell=bash

PACKAGE_SUMMARY='sampling profiler for HotSpot JVMs'
PACKAGE_DESCRIPTION='An agent that records Java and native stacks as JFR, a tool that attaches it
and reads recordings, and interfaces for Java and C.'

# make_jar FOLDER PROCESSOR... Adds the other processors' agents and the POM to the build's jar.
make_jar() {
    local name=$PACKAGES/sampler-$RELEASE processor
    install -D -m 644 "$BUILD/java-api/pom.xml" "$1/META-INF/maven/sampler/sampler/pom.xml"
    for processor in "${@:2}"; do
        [[ $processor != "$OWN_PROCESSOR" ]] || continue
        select_processor "$processor"
        (cd "$1" && "$JDK/bin/jar" xf "$TARGET_BUILD/lib/sampler.jar" "sampler/linux-$processor")
    done
    cp "$BUILD/lib/sampler.jar" "$name.jar"
    "$JDK/bin/jar" uf "$name.jar" -C "$1" .
    cp "$BUILD/lib/sampler-javadoc.jar" "$name-javadoc.jar"
    cp "$BUILD/java-api/pom.xml" "$name.pom"
}

# copy_to_usr TREE ROOT
copy_to_usr() {
    mkdir -p "$2/usr/share/java"
    cp -a "$1/." "$2/usr"
    gzip -9n "$2/usr/share/man/man1/sampler.1"
    ln -s ../../lib/sampler.jar "$2/usr/share/java/sampler.jar"
}

make_deb() {
    local root=$1/deb
    copy_to_usr "$1/tree" "$root"
    mkdir "$root/DEBIAN"
    cat >"$root/DEBIAN/control" <<END
Package: sampler
Version: $RELEASE
Architecture: $DEBIAN_PROCESSOR
Maintainer: ${DEBEMAIL:-unspecified}
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Recommends: libcurl4, ca-certificates
Section: devel
Priority: optional
Description: $PACKAGE_SUMMARY
 ${PACKAGE_DESCRIPTION//$'\n'/$'\n '}
END
    (cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
    quietly dpkg-deb -Zgzip -z6 --root-owner-group --build "$root" "$PACKAGES"
}

make_rpm() {
    local root=$1/rpm
    copy_to_usr "$1/tree" "$root"
    # These systems look for -agentlib:sampler in lib64.
    mkdir "$root/usr/lib64"
    ln -s ../lib/libsampler.so "$root/usr/lib64/libsampler.so"
    cat >"$1/sampler.spec" <<END
%define _binary_payload w6.gzdio
%define _build_id_links none
%define _rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%define _buildhost localhost
Name: sampler
Version: $RELEASE
Release: 1
Summary: $PACKAGE_SUMMARY
License: See /usr/share/doc/sampler/licences
AutoReqProv: no

%description
$PACKAGE_DESCRIPTION

%files
%defattr(-,root,root,-)
$(find "$root" -type d -path "$root/*sampler*" -printf '%%dir "/%P"\n' -o ! -type d -printf '"/%P"\n' | sort)
END
    quietly rpmbuild -bb --target "$TARGET-linux" --buildroot "$root" --define "_topdir $1/rpmbuild" \
        --define "_dbpath $1/rpmdb" --define "_rpmdir $PACKAGES" "$1/sampler.spec"
}

make_tarball() {
    local name=sampler-$RELEASE-linux-$TARGET
    mv "$1/tree" "$1/$name"
    tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file "$PACKAGES/$name.tar.gz" -C "$1" "$name"
}
