//! Forwarders and shared mailers send for many from one address, and name the real sender in the display name and
//! in `Reply-To`.

use super::author::{bears_site_name, is_robot, site};
use super::fields::Field;
use super::{Address, address};

/// Stands between the real sender's name and the forwarder's address.
pub const VIA: &str = " via ";

/// The address stays part of it, since only that is authenticated.
pub(super) fn real_sender(fields: &[Field], from: &Address) -> Option<String> {
    let reply_to =
        address::list(fields.iter().find(|it| it.name == "reply-to")?).into_iter().next()?;
    let (own, other, name) = (site(from)?, site(&reply_to)?, from.name.to_lowercase());
    let names_another = [VIA, " at ", "@"].iter().any(|it| name.contains(it));
    let is_shared = !own.contains(other)
        && !other.contains(own)
        && (is_robot(&from.email) || name.contains(other))
        && (names_another || !bears_site_name(from));
    let name = name.split(VIA).next()?.trim();
    (is_shared && !name.is_empty()).then(|| format!("{name}{VIA}{}", from.email))
}
