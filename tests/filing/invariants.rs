//! What holds after any sequence of lessons.

use mailroost::clause::Clause;
use mailroost::config::Restriction;
use mailroost::learn::Part;
use mailroost::learn::filing::FilingSettings;
use mailroost::lesson::{Filing, FolderId, Strength};
use mailroost::message::{Identity, Message};

use crate::owner::{DEV, INBOX, NEWS, Owner, WORK, lesson};

type Taught = Vec<(Message, Option<Filing>)>;

/// Mostly orderly lessons of every strength, with changes of mind among them.
fn muddle(owner: &mut Owner, taught: &mut Taught, steps: usize) {
    let kinds = [Owner::chat, Owner::issue, Owner::work, Owner::post];
    for _ in 0..steps {
        let strength =
            [Strength::Weak, Strength::Ordinary, Strength::Strong][owner.random.usize(..3)];
        let (kind, any) = (owner.random.usize(..4), FolderId(owner.random.u32(..4)));
        if owner.random.u8(..6) == 0 && !taught.is_empty() {
            let at = owner.random.usize(..taught.len());
            let (message, before) = &mut taught[at];
            let after = lesson(any, strength).filter(|_| kind > 0);
            owner.reteach(message, std::mem::replace(before, after), after);
        } else {
            let message = kinds[kind](owner);
            let estimate = owner.assess(&message);
            assert!((0.0..=1.0).contains(&estimate.confidence), "{estimate:?}");
            let folder = if owner.random.u8(..8) == 0 { any } else { FolderId(kind as u32) };
            owner.teach(&message, folder, strength);
            taught.push((message, lesson(folder, strength)));
        }
    }
}

const PARTS: [Part; 2] = [Part::People, Part::Filing];

fn checkpoint(owner: &Owner) -> [Vec<u8>; 2] {
    PARTS.map(|part| owner.models.encode(part).unwrap())
}

fn parsed(owner: &Owner, folder: FolderId) -> Vec<Clause> {
    owner.texts(folder).iter().map(|text| text.parse().unwrap()).collect()
}

#[test]
fn a_checkpoint_changes_nothing_that_follows() {
    for seed in 0..4 {
        let outcome = |restart: bool| {
            let (mut owner, mut taught) = (Owner::new(seed), Taught::new());
            for _ in 0..4 {
                muddle(&mut owner, &mut taught, 150);
                if restart {
                    for (part, bytes) in PARTS.into_iter().zip(checkpoint(&owner)) {
                        owner
                            .models
                            .decode(part, &mut postcard::Deserializer::from_bytes(&bytes))
                            .unwrap();
                    }
                }
            }
            checkpoint(&owner)
        };
        assert!(outcome(true) == outcome(false), "seed {seed}");
    }
}

#[test]
fn the_rules_agree_with_every_recent_example_that_can_be_told_apart() {
    for seed in 0..20 {
        let mut owner = Owner::new(seed);
        let mut taught = Vec::new();
        // A clause that has grown to its limit may have no consistent update left.
        let at_limit =
            |owner: &Owner, folder| parsed(owner, folder).iter().any(|one| one.literals.len() == 4);
        while taught.len() < 20 && ![NEWS, WORK, DEV].iter().any(|&folder| at_limit(&owner, folder))
        {
            let folder = FolderId(owner.random.u32(..4));
            let make =
                [Owner::chat, Owner::issue, Owner::work, Owner::post][owner.random.usize(..4)];
            let message = make(&mut owner);
            // Nothing that a person would write tells one sender's random words apart.
            if taught.iter().any(|(other, _): &(Message, _)| other.from == message.from) {
                continue;
            }
            owner.assess(&message);
            owner.teach(&message, folder, mailroost::lesson::Strength::Ordinary);
            taught.push((message, folder));
            for rule in [NEWS, WORK, DEV] {
                let clauses = parsed(&owner, rule);
                for (message, folder) in &taught {
                    let claimed = clauses.iter().any(|clause| clause.matches(message));
                    assert_eq!(claimed, *folder == rule, "seed {seed}: {:?}", owner.texts(rule));
                }
            }
        }
    }
}

#[test]
fn a_restricted_grammar_is_kept_to() {
    for restriction in
        [Restriction::NoNegation, Restriction::NoConjunction, Restriction::NoDisjunction]
    {
        let keeps_to_it = |clauses: &[Clause]| match restriction {
            Restriction::NoNegation => {
                clauses.iter().flat_map(|one| &one.literals).all(|one| !one.negated)
            }
            Restriction::NoConjunction => clauses.iter().all(|one| one.literals.len() == 1),
            Restriction::NoDisjunction => clauses.len() <= 1,
        };
        let always_kept = |grammar: Vec<Restriction>| {
            let mut owner = Owner::with(1, &FilingSettings { grammar, ..Default::default() });
            let mut taught = Taught::new();
            (0..40).all(|_| {
                muddle(&mut owner, &mut taught, 10);
                [NEWS, WORK, DEV].iter().all(|&folder| keeps_to_it(&parsed(&owner, folder)))
            })
        };
        assert!(always_kept(vec![restriction]) && !always_kept(Vec::new()), "{restriction:?}");
    }
}

#[test]
fn the_state_levels_off() {
    let (mut owner, mut taught) = (Owner::new(2), Taught::new());
    let mut size_after = |lessons| {
        muddle(&mut owner, &mut taught, lessons);
        checkpoint(&owner).concat().len()
    };
    let (full, later) = (size_after(4000), size_after(4000));
    assert!(later < full * 5 / 4, "{full} bytes, then {later}");
}

#[test]
fn retained_messages_rebuild_the_same_rules() {
    let (mut owner, mut rebuilt) = (Owner::new(3), Owner::new(3));
    for round in 0..150 {
        let (make, folder) =
            [(Owner::chat as fn(&mut _) -> _, INBOX), (Owner::work, WORK), (Owner::post, DEV)]
                [round % 3];
        let mut message = owner.find(make, folder);
        message.reduce_for_retention();
        rebuilt.now = owner.now;
        rebuilt.assess(&message);
        rebuilt.teach(&message, folder, Strength::Ordinary);
    }
    assert_eq!([owner.texts(WORK), owner.texts(DEV)], [rebuilt.texts(WORK), rebuilt.texts(DEV)]);
    let work = owner.work();
    assert_eq!(rebuilt.destination(&work), Some(WORK));
}

#[test]
fn empty_mail_at_absurd_times_is_survived() {
    let mut owner = Owner::new(4);
    for (id, time) in (0..40).zip([i64::MIN, 0, i64::MAX, -1].into_iter().cycle()) {
        let message = Message::parse(b"", Identity(id), time);
        owner.now = time;
        assert!(owner.assess(&message).confidence.is_finite());
        owner.teach(&message, NEWS, Strength::Strong);
    }
    assert_eq!(owner.next(Owner::chat), None);
}
