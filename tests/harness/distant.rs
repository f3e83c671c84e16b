//! An account with a folder for each of many mailing lists, on a server that is far away.

use std::time::Duration;

use super::{Cost, Dovecot, Link, Owner, Roost, eventually, mail};

const CAPABILITIES: &str = "IMAP4rev1 SASL-IR LITERAL+ MULTIAPPEND ID ENABLE IDLE NAMESPACE UIDPLUS MOVE \
                            LIST-EXTENDED SPECIAL-USE LIST-STATUS CONDSTORE QRESYNC NOTIFY";

pub struct Distant {
    pub roost: Roost,
    pub link: Link,
    pub owner: Owner,
    pub dovecot: Dovecot,
}

pub fn folder(list: usize) -> String {
    format!("Lists/{list}")
}

pub fn post(list: usize, number: usize) -> String {
    mail::list(&format!("list{list}"), number)
}

pub fn subscribe(owner: &mut Owner, lists: usize, posts: usize) {
    for list in 0..lists {
        owner.create(&folder(list));
        owner.append_all(&folder(list), "\\Seen", 9, (0..posts).map(|number| post(list, number)));
    }
}

impl Distant {
    pub fn new(round_trip_ms: u64, lacking: &[&str], lists: usize, posts: usize) -> Self {
        let offered: Vec<_> = CAPABILITIES.split(' ').filter(|it| !lacking.contains(it)).collect();
        let capabilities = format!("imap_capability = {}", offered.join(" "));
        let dovecot = Dovecot::start(&[&capabilities, "mail_fsync = never"]);
        let link = Link::to(dovecot.port, Duration::from_millis(round_trip_ms));
        let mut owner = dovecot.owner("owner");
        subscribe(&mut owner, lists, posts);
        let roost = Roost::over_plain(link.port, "owner").served_by(&dovecot, "owner");
        Self { roost, link, owner, dovecot }
    }

    /// Starts the daemon and lets it finish its first start. No periodic listing disturbs a count.
    pub fn started(mut self) -> Self {
        self.roost.configure("sweep_interval = \"1h\"");
        self.roost.start(&[]);
        self.sync();
        self
    }

    /// Returns the cost since the last time.
    pub fn sync(&self) -> Cost {
        self.roost.sync();
        self.await_idle()
    }

    /// Returns the cost since the last time.
    pub fn await_idle(&self) -> Cost {
        eventually("it idles", || self.link.is_idling());
        self.link.take_cost()
    }

    /// Has every list's mail filed, however little has been learned of it.
    pub fn pin_lists(&self, lists: usize) {
        for list in 0..lists {
            let clause = format!("list is list{list}.lists.example");
            self.roost.run(&["rules", "pin", &folder(list), &clause]);
        }
    }
}
