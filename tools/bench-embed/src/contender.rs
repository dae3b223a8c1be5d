//! What each engine is asked to do.

/// The prelude has so many functions, and so many variables.
pub(crate) const RULES: i32 = 200;
pub(crate) const SETTINGS: i32 = 20;

/// The host's function, which scripts call.
pub(crate) fn item_price(item: i32) -> i32 {
    100 + item % 17 * 75
}

/// An engine that has loaded the prelude. Each runs a tenant in the lightest way that it offers.
pub(crate) trait Contender {
    const NAME: &str;
    type Tenant;

    /// Makes an engine with its standard library and no more, and drops it.
    fn make_and_drop();
    fn prepare() -> Self;
    /// A tenant that sees the prelude, and whose changes no other sees.
    fn fork(&self) -> Self::Tenant;
    /// Has a tenant define the five lines of its script.
    fn load(&self, tenant: &mut Self::Tenant);
    /// Frees whatever it can.
    fn rest(&self, _: &mut [Self::Tenant]) {}
    /// Calls the tenant's `rebate`, by name.
    fn rebate(&self, tenant: &mut Self::Tenant, cents: i32) -> i32;
    /// Calls its `basket`, which calls the host once for each item.
    fn basket(&self, tenant: &mut Self::Tenant, id: i32, items: i32) -> i32;
    /// Calls its `price`, which uses all the rest.
    fn price(&self, tenant: &mut Self::Tenant, id: i32, items: i32, orders: i32) -> i32;
}
