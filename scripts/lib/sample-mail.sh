# shellcheck shell=sh
# The demo's mail. Each function prints one message, which differs with its number.

# pick NUMBER CHOICE...
pick() {
    shift $((1 + $1 % ($# - 1)))
    printf %s "$1"
}

# [message_id=ID] letter FROM SUBJECT BODY [HEADER]
letter() {
    printf 'Message-ID: <%s@demo.example>\nDate: %s\nFrom: %s\nTo: demo@example.org\nSubject: %s\n' \
        "${message_id:-$(date +%s.%N)}" "$(date -R)" "$1" "$2"
    [ $# -lt 4 ] || printf '%s\n' "$4"
    printf 'Content-Type: text/plain; charset=utf-8\n\n%s\n' "$3"
}

newsletter() {
    topic=$(pick "$1" 'Pruning pears' 'Compost in a cold month' 'Seeds worth saving' 'A hedge for birds' 'Slugs, again')
    letter 'The Allotment Post <post@allotment.example>' "Issue $1: $topic" \
        "Welcome to our weekly newsletter. In this issue: $topic, the frost outlook and tips from readers. Read more online." \
        'List-Unsubscribe: <mailto:leave@allotment.example>'
}

receipt() {
    item=$(pick "$1" 'a network cable' 'two hard disks' 'a label printer' 'a spare power supply')
    letter 'Parts Depot <orders@parts.example>' "Receipt for order 70$1" \
        "Thank you for ordering $item. The invoice is in your account."
}

list_post() {
    topic=$(pick "$1" 'Swarm in the chimney' 'Wrapping hives for winter' 'Queen not laying' 'Which smoker fuel?' \
        'Honey has set hard' 'Mite counts this month' 'Spare frames going')
    letter "apiary$(($1 % 9))@hive$(($1 % 4)).example" "[bees] $topic" \
        "$topic. Has anyone on the list seen this before?" 'List-Id: Beekeeping <beekeeping.lists.example>'
}

personal() {
    letter "$(pick "$1" neighbour@street.example choir@village.example landlord@flats.example)" \
        "$(pick "$1" 'Borrowing the ladder' 'Saturday?' 'Keys' 'Photos from the walk')" \
        "$(pick "$1" 'Would this week suit you?' 'Let me know when you are home.' 'No hurry with an answer.')"
}

sign_in_code() {
    letter 'Parts Depot <orders@parts.example>' 'Your sign-in code' "Your code is 48151$1. It expires in ten minutes."
}

quote() (
    message_id=roof-$1
    letter roofer@slates.example 'Quote for the roof' 'I could start in March.'
)

second_thoughts() {
    letter roofer@slates.example 'Re: Quote for the roof' 'A week in February has come free.' \
        "In-Reply-To: <roof-$1@demo.example>"
}
