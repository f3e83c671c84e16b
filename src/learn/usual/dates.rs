//! The names of months and weekdays. Without them, a daily report would look unusual each new month.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::message::hash_text;

const NAMES: &str = "\
    january february march april may june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday \
    mon tue wed thu fri sat sun am pm cet cest est edt pst pdt bst gmt utc \
    januar februar märz mai juni juli oktober dezember okt dez montag dienstag mittwoch donnerstag freitag samstag sonntag \
    janvier février mars avril juin juillet août septembre octobre novembre décembre \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre \
    lunes martes miércoles jueves viernes sábado domingo \
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre lunedì martedì mercoledì giovedì venerdì sabato domenica \
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro segunda terça quarta quinta sexta feira \
    januari februari maart mei augustus maandag dinsdag woensdag donderdag vrijdag zaterdag zondag \
    stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia \
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря";

/// `hash` is that of a word.
pub fn is_date(hash: u32) -> bool {
    static HASHES: LazyLock<HashSet<u32>> =
        LazyLock::new(|| NAMES.split_whitespace().map(hash_text).collect());
    HASHES.contains(&hash)
}
