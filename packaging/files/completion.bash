# Completes paydesk and paydesk-console from their --help, so that it knows every command and option.
_paydesk() {
    local program=$1 current=$2 previous=$3 command='' words='' word commands
    commands=$(LANGUAGE=en "$program" --help 2>/dev/null | sed -n '/^Commands:$/,/^$/s/^  \([a-z-]*\).*/\1/p')
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [ -z "$command" ] && grep -qxF -- "$word" <<<"$commands"; then command=$word; fi
    done
    local help
    help=$(LANGUAGE=en "$program" ${command:+"$command"} --help 2>/dev/null)
    if [[ $current == -* ]]; then
        words=$(grep -oE -- '^  (-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--.*')
    elif [[ $previous == --provider || ($previous == "$command" && $help == "Usage: paydesk $command PROVIDER"*) ]]; then
        words='stripe apple google'
    elif [[ $previous == list ]]; then
        words=$(sed -n '/^KIND is/,/^$/p' <<<"$help" | tr -s ',;.\n ' '\n' | grep -E '[^i]s$|^(outbox|queue|audit)$')
    elif [[ -z $command && $previous != --config ]]; then
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _paydesk paydesk paydesk-console
