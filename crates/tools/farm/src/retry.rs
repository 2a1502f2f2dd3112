//! Which faults pass, and how long to wait for them to.

use std::error::Error;
use std::time::Duration;

use bazel_remote_apis::google::{protobuf, rpc};
use prost::Message;
use tonic::{Code, Status};

use crate::connection::Connection;

/// With the delays, about half a minute: time for a server to restart.
const RETRIES: u32 = 10;
const FIRST_DELAY: Duration = Duration::from_millis(100);
const MAX_DELAY: Duration = Duration::from_secs(8);

/// `google.rpc.RetryInfo`, with which a server says when to come back.
#[derive(Clone, PartialEq, Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    retry_delay: Option<protobuf::Duration>,
}

pub(crate) struct Backoff<'a> {
    farm: &'a Connection,
    failures: u32,
    retries: u32,
}

impl<'a> Backoff<'a> {
    pub(crate) fn new(farm: &'a Connection) -> Self {
        Self::with_retries(farm, RETRIES)
    }

    pub(crate) fn with_retries(farm: &'a Connection, retries: u32) -> Self {
        Self { farm, failures: 0, retries }
    }

    /// Waits for the next try, or gives the fault back if that would not help or there have been too many.
    pub(crate) async fn after(&mut self, fault: Status) -> Result<(), Status> {
        if !is_passing(&fault) || self.failures == self.retries {
            return Err(fault);
        }
        // At random, so that clients that failed together do not come back together.
        let delay = (FIRST_DELAY * (1 << self.failures)).min(MAX_DELAY).mul_f64(0.5 + 0.5 * fastrand::f64());
        self.failures += 1;
        self.farm.retries.update(|count| count + 1);
        tokio::time::sleep(requested_delay(&fault).unwrap_or_default().max(delay)).await;
        Ok(())
    }

    /// Starts the count again, since the work has moved on.
    pub(crate) fn reset(&mut self) {
        self.failures = 0;
    }

    pub(crate) async fn repeat<T>(mut self, mut call: impl AsyncFnMut() -> Result<T, Status>) -> Result<T, Status> {
        loop {
            match call().await {
                Ok(value) => return Ok(value),
                Err(fault) => self.after(fault).await?,
            }
        }
    }
}

fn is_passing(fault: &Status) -> bool {
    use Code::*;
    // A broken connection can arrive as any of the last three, and a wrong digest is reported here as lost data.
    matches!(
        fault.code(),
        Unavailable | ResourceExhausted | Aborted | DeadlineExceeded | DataLoss | Internal | Unknown | Cancelled
    )
}

fn requested_delay(fault: &Status) -> Option<Duration> {
    let details = rpc::Status::decode(fault.details()).ok()?.details;
    let info = details.iter().find(|detail| detail.type_url.ends_with("/google.rpc.RetryInfo"))?;
    let delay = RetryInfo::decode(&info.value[..]).ok()?.retry_delay?;
    Duration::from_secs(delay.seconds.try_into().ok()?).checked_add(Duration::from_nanos(delay.nanos.try_into().ok()?))
}

pub(crate) async fn within<T>(limit: Duration, call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let late = |_| Err(Status::deadline_exceeded(format!("no answer in {} s", limit.as_secs())));
    tokio::time::timeout(limit, call).await.unwrap_or_else(late)
}

/// A status that a message holds, as if the call had failed with it.
pub(crate) fn check(status: Option<rpc::Status>) -> Result<(), Status> {
    let fault = status.filter(|status| status.code != Code::Ok as i32);
    fault.map_or(Ok(()), |it| Err(Status::with_details(it.code.into(), &it.message, it.encode_to_vec().into())))
}

pub(crate) fn describe(fault: &Status) -> String {
    fault.source().map_or_else(|| format!("{} ({:?})", fault.message(), fault.code()), root_cause)
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
