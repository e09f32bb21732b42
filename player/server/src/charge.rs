//! Charges what a connection reads to the memory budget, before it is kept or parsed.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use pml_budget::{Budget, OverBudget, Reservation};
use pml_schema::limits;
use tungstenite::protocol::frame::FrameHeader;

/// So much of each document is not charged, so that a `stop` or a `reset` gets through when the budget is full.
const ALLOWANCE_BYTES: usize = 256 << 10;
/// tungstenite copies the fragments of a message from its buffer into another, and both grow by doubling.
const COPIES: usize = 4;

/// The memory of the document that a connection has in hand.
pub(super) struct Charge {
    bytes: usize,
    held: Reservation,
}

impl Charge {
    pub fn new(budget: &Budget) -> Charge {
        Charge { bytes: 0, held: budget.empty() }
    }

    /// Adds the most that `xml` takes as bytes, as a tree and as a document.
    pub fn add_xml(&mut self, xml: &[u8]) -> Result<(), OverBudget> {
        let count = |mark: u8| xml.iter().filter(|&&byte| byte == mark).count();
        let elements = count(b'<');
        let attributes = count(b'=').min((elements + 1) * limits::ATTRIBUTES);
        self.add(8 * xml.len() + 1024 * elements + 400 * attributes)
    }

    fn add(&mut self, bytes: usize) -> Result<(), OverBudget> {
        self.held.resize((self.bytes + bytes).saturating_sub(ALLOWANCE_BYTES), "reading the document")?;
        self.bytes += bytes;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.bytes = 0;
        self.held.shrink_to(0);
    }
}

/// WebSocket frames on their way to tungstenite, which allocates for a frame as soon as it has its header. A frame that
/// does not fit is an error that holds an [`OverBudget`]. No read goes past the end of a frame.
pub(super) struct ChargedFrames<R> {
    pub input: io::BufReader<R>,
    pub charge: Charge,
    header: VecDeque<u8>,
    payload_left: u64,
}

impl<R: Read> ChargedFrames<R> {
    pub fn new(input: R, budget: &Budget) -> Self {
        Self { input: io::BufReader::new(input), charge: Charge::new(budget), header: VecDeque::new(), payload_left: 0 }
    }

    /// For a control frame that has been dealt with, of which any number may come before the next message.
    pub fn forget(&mut self, payload_bytes: usize) {
        self.charge.bytes = self.charge.bytes.saturating_sub(COPIES * payload_bytes);
    }

    fn read_header(&mut self) -> io::Result<()> {
        let mut header = Vec::new();
        while (&mut self.input).take(1).read_to_end(&mut header)? > 0 {
            if let Some((_, length)) = FrameHeader::parse(&mut Cursor::new(&header)).map_err(io::Error::other)? {
                // tungstenite refuses a longer one itself.
                if length <= limits::DOCUMENT_BYTES as u64 {
                    self.charge.add(COPIES * length as usize).map_err(io::Error::other)?;
                }
                self.payload_left = length;
                break;
            }
        }
        self.header = header.into();
        Ok(())
    }
}

impl<R: Read> Read for ChargedFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.header.is_empty() && self.payload_left == 0 {
            self.read_header()?;
        }
        if !self.header.is_empty() {
            return self.header.read(buffer);
        }
        let count = (&mut self.input).take(self.payload_left).read(buffer)?;
        self.payload_left -= count as u64;
        Ok(count)
    }
}
