#!/bin/sh
# Reads "+ GROUP" and "- GROUP" lines. The input ends when its writer dies,
# however that happens, and the process groups still listed are then ended.
# Last, the scratch folders whose paths start with $1 are removed.
trap '' HUP INT TERM
PATH=$PATH:/usr/bin:/bin
groups=' '
while read -r change group; do
    case $change in
    +) groups="$groups$group " ;;
    -) case $groups in *" $group "*) groups="${groups%%" $group "*} ${groups#*" $group "}" ;; esac ;;
    esac
done
for signal in TERM 0 0 KILL; do
    alive=
    for group in $groups; do
        kill -s "$signal" -- "-$group" && alive="$alive $group"
    done
    groups=$alive
    [ -n "$groups" ] || break
    sleep 1
done
for folder in "${1:?}"*; do
    [ ! -d "$folder" ] || rm -rf -- "$folder"
done
