#![no_main]

use mailroost::learn::{Models, Settings};
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::message::{Message, Identity};
use mailroost::store::{compress, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let message = Message::parse(bytes, Identity(1), 0);
    assert_eq!(decompress::<Message>(&compress(&message).unwrap()).unwrap(), message);

    let mut models = Models::default();
    models.configure(&Settings::default());
    models.name_folder(FolderId(1), "Work");
    let lesson = Lesson::filed(FolderId(1), Strength::Strong);
    models.teach(&message, Lesson::default(), lesson, 0);
    models.learn_sent(&message);
    let scores = models.assess(&Message { id: Identity(2), ..message }, 1);
    assert!((scores.filing.confidence + scores.spam.log_odds + scores.priority.log_odds).is_finite());
});
