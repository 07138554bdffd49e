#!/bin/busybox sh
# The first process of the machine that arm64_system.sh boots. If it ends early, the kernel panics and QEMU exits.
# shellcheck shell=dash
set -e
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ln -s /proc/self/fd /dev/fd
mount -t tmpfs tmpfs /tmp
for module in /modules/*; do insmod "$module"; done
ip link set lo up
while read -r tag options folder; do
    mkdir -p "$folder"
    mount -t 9p -o "trans=virtio,msize=512000,$options" "$tag" "$folder"
done </mounts
ln -s usr/lib /lib

# Jobs get their pids from the host, which uses the low ones.
echo 4194304 >/proc/sys/kernel/pid_max
echo 4000000 >/proc/sys/kernel/ns_last_pid
echo "== Linux $(uname -r), with pages of $(awk '/KernelPageSize/ { print $2; exit }' /proc/self/smaps) kB"
job_server "$(cat /jobs)"
reboot -f
