//! Suggestions, the sweep and the folder map, on generated mail.

use fastrand::Rng;
use mailroost::clause::Clause;
use mailroost::learn::topics::{AllowedMove, Collection, Confusion, Ground};
use mailroost::lesson::FolderId;
use mailroost::message::{Identity, Message};
use mailroost::policy::is_ordinary_name;
use mailroost::time::{DAY, MINUTE};

const GARDEN: &str = "List-Id: <garden.example.org>";
const CHESS: &str = "List-Id: <chess.example.org>";
const SHOP: &str = "From: no-reply@bookshop.example";
const STRANGERS: &str = "X-Note: none";

struct Post {
    random: Rng,
    count: u64,
    interval: i64,
}

impl Post {
    fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), count: 0, interval: DAY }
    }

    /// Whatever `headers` leaves open is random.
    fn batch(&mut self, headers: &str, size: i64) -> Vec<Message> {
        let compose = |n| {
            let sender = self.random.u16(..);
            let mut words = |count| {
                (0..count).map(|_| format!("w{} ", self.random.u16(..900))).collect::<String>()
            };
            let (subject, body) = (words(4), words(40));
            let raw = format!(
                "{headers}\nFrom: desk@{sender}.example.org\nTo: owner@example.org\nSubject: {subject}\n\n{body}"
            );
            self.count += 1;
            Message::parse(raw.as_bytes(), Identity(self.count), n * self.interval)
        };
        (0..size).map(compose).collect()
    }
}

fn backlog(messages: &[Message]) -> Collection {
    let mut collection = Collection::default();
    messages.iter().for_each(|message| collection.add_backlog(message, None));
    collection
}

fn file(collection: &mut Collection, messages: &[Message], folder: u32) {
    messages.iter().for_each(|message| collection.add_filed(message, FolderId(folder)));
}

fn names(collection: &Collection, folders: &[String]) -> Vec<String> {
    collection
        .suggestions(folders, is_ordinary_name)
        .into_iter()
        .map(|suggestion| suggestion.name)
        .collect()
}

fn allowing(folder: u32) -> AllowedMove {
    AllowedMove { folder: FolderId(folder), confidence: 0.97, pinned: false }
}

#[test]
fn suggestions_name_the_topics_and_their_rules_match_what_they_count() {
    for seed in 0..5 {
        let mut post = Post::new(seed);
        let batches = [(GARDEN, 90), (CHESS, 50), (SHOP, 30), (STRANGERS, 100)];
        let mut messages = batches.map(|(headers, size)| post.batch(headers, size)).concat();
        post.random.shuffle(&mut messages);
        let collection = backlog(&messages);
        assert_eq!(names(&collection, &[]), ["garden", "chess", "Bookshop"]);
        for (suggestion, (_, size)) in
            collection.suggestions(&[], is_ordinary_name).iter().zip(batches)
        {
            let [clause] = &suggestion.clauses[..] else { panic!("{suggestion:?}") };
            let clause: Clause = clause.parse().unwrap();
            let matched: Vec<_> =
                messages.iter().filter(|it| clause.matches(it)).map(|it| it.id).collect();
            assert_eq!([matched.len(), suggestion.count], [size as usize; 2]);
            assert_eq!(suggestion.samples.iter().filter(|it| matched.contains(&it.id)).count(), 3);
        }
    }
}

#[test]
fn small_topics_bursts_and_spam_are_not_suggested() {
    let mut post = Post::new(0);
    let small = post.batch(CHESS, 10);
    let spam = post.batch(&format!("X-Spam-Flag: YES\n{SHOP}"), 50);
    post.interval = MINUTE;
    assert!(names(&backlog(&[small, spam, post.batch(GARDEN, 200)].concat()), &[]).is_empty());
}

#[test]
fn the_owners_own_address_is_never_a_rule() {
    let mut post = Post::new(0);
    let mut alike = post.batch(STRANGERS, 40);
    let text = alike[0].body_words.clone();
    alike.iter_mut().for_each(|message| message.body_words = text.clone());
    let listed = post.batch(&format!("{GARDEN}\nTo: garden@example.org"), 400);
    assert_eq!(names(&backlog(&[alike, listed].concat()), &[]), ["garden"]);
}

#[test]
fn topics_that_have_a_folder_are_not_suggested() {
    let mut post = Post::new(0);
    let mut collection = backlog(&[GARDEN, CHESS, SHOP].map(|it| post.batch(it, 40)).concat());
    file(&mut collection, &post.batch(CHESS, 3), 1);
    assert_eq!(names(&collection, &["Lists/Garden".into(), "Games".into()]), ["Bookshop"]);
}

#[test]
fn names_are_unique_and_never_special() {
    let mut post = Post::new(0);
    let lists = [GARDEN, "List-Id: <garden.example.net>", "List-Id: <trash.example.org>"];
    let mut names = names(&backlog(&lists.map(|it| post.batch(it, 40)).concat()), &[]);
    names.sort();
    assert_eq!(names, ["garden"]);
}

#[test]
fn three_examples_sweep_their_like_and_nothing_else() {
    for seed in 0..5 {
        let mut post = Post::new(seed);
        let [garden, chess, others] = [GARDEN, CHESS, STRANGERS].map(|it| post.batch(it, 150));
        let mut collection = backlog(&[&garden[3..], &chess, &others].concat());
        file(&mut collection, &garden[..3], 7);
        let plan = collection.sweep();
        assert!(plan.iter().map(|it| it.id).eq(garden[3..].iter().map(|it| it.id)));
        assert!(plan.iter().all(|it| it.folder == FolderId(7) && it.confidence <= 1.0));
    }
}

#[test]
fn mail_that_the_owner_splits_or_keeps_is_not_swept() {
    let mut post = Post::new(0);
    let mut collection = backlog(&[GARDEN, CHESS].map(|it| post.batch(it, 50)).concat());
    file(&mut collection, &post.batch(GARDEN, 3), 1);
    file(&mut collection, &post.batch(GARDEN, 3), 2);
    file(&mut collection, &post.batch(CHESS, 3), FolderId::INBOX.0);
    assert_eq!(collection.sweep(), []);
}

#[test]
fn a_forged_sender_is_no_ground_for_sweeping() {
    let mut post = Post::new(0);
    let shop = format!("{SHOP}\nSubject: your order");
    let genuine = post.batch(&shop, 1);
    let forged = post.batch(&format!("Authentication-Results: mx; dmarc=fail\n{shop}"), 1);
    let mut collection = backlog(&[&genuine[..], &forged, &post.batch(STRANGERS, 50)].concat());
    file(&mut collection, &post.batch(&shop, 3), 1);
    assert!(collection.sweep().iter().map(|it| it.id).eq([genuine[0].id]));
}

#[test]
fn the_gate_needs_the_neighbours_support_but_a_pinned_clause_does_not() {
    let mut post = Post::new(0);
    let mut collection = Collection::default();
    file(&mut collection, &post.batch(GARDEN, 3), 1);
    let pinned = AllowedMove { pinned: true, ..allowing(2) };
    let mut expected = Vec::new();
    for (headers, estimate, placed) in [
        (GARDEN, allowing(1), true),
        (GARDEN, allowing(2), false),
        (GARDEN, pinned, true),
        (STRANGERS, allowing(1), false),
        (STRANGERS, pinned, true),
    ] {
        let message = &post.batch(headers, 1)[0];
        collection.add_backlog(message, Some(estimate));
        expected.extend(placed.then_some((message.id, estimate.folder, Ground::Gate)));
    }
    assert!(collection.sweep().iter().map(|it| (it.id, it.folder, it.ground)).eq(expected));
}

#[test]
fn the_map_parts_unlike_folders_and_names_the_alike() {
    let mut post = Post::new(0);
    let mut collection = Collection::default();
    for (headers, folder) in [(GARDEN, 1), (CHESS, 2), (CHESS, 3), (SHOP, 4)] {
        file(&mut collection, &post.batch(headers, 100), folder);
    }
    let map = collection.folder_map();
    let [Confusion { folders: [FolderId(2), FolderId(3)], share, .. }] = map.confusions[..] else {
        panic!("{:?}", map.confusions)
    };
    assert!(share > 0.25);
    let topic = |folder: FolderId| if folder.0 == 3 { 2 } else { folder.0 };
    for a in &map.points {
        for b in &map.points {
            assert_eq!((a.x - b.x).hypot(a.y - b.y) < 0.8, topic(a.folder) == topic(b.folder));
        }
    }
}

#[test]
fn empty_tiny_and_identical_mail_gives_sound_results() {
    let mut post = Post::new(0);
    let pool = [vec![Message::default()], post.batch(GARDEN, 2), post.batch(STRANGERS, 2)].concat();
    for size in (0..200).map(|round| round % 12) {
        let mut collection = Collection::default();
        for _ in 0..size {
            collection
                .add_filed(&pool[post.random.usize(..pool.len())], FolderId(post.random.u32(..3)));
            collection.add_backlog(&pool[post.random.usize(..pool.len())], None);
        }
        let map = collection.folder_map();
        assert_eq!(map.points.len(), size);
        assert!(map.points.iter().all(|it| it.x.abs() <= 1.0 && it.y.abs() <= 1.0), "{map:?}");
        assert_eq!(map, collection.folder_map());
        assert!(collection.sweep().iter().all(|it| it.folder != FolderId::INBOX));
        assert_eq!(collection.suggestions(&[], is_ordinary_name), []);
    }
}
