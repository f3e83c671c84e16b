//! The threads that all accounts share. An account has one only while it computes or writes.

use std::future::poll_fn;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

const SPARE_THREAD_LIFETIME: Duration = Duration::from_secs(2);

pub(super) struct Threads(Option<Runtime>);

impl Threads {
    pub fn new(name: &str, most: usize) -> io::Result<Self> {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).max_blocking_threads(most - 1);
        builder.thread_keep_alive(SPARE_THREAD_LIFETIME).thread_name(name).enable_all();
        Ok(Self(Some(builder.build()?)))
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.as_ref().expect("it is taken only when dropped").spawn(work);
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// For work that learns and syncs between its waits: another thread serves the other accounts meanwhile.
pub(super) async fn blocking<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| tokio::task::block_in_place(|| work.as_mut().poll(context))).await
}

/// Nothing if it panics.
pub(super) async fn surviving<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
        Ok(poll) => poll.map(Some),
        Err(_) => Poll::Ready(None),
    })
    .await
}
