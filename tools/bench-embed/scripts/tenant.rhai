fn discount() { 15 }
fn is_loyal(orders) { orders > 10 }
fn rebate(cents) { cents * (100 - discount()) / 100 }
fn basket(id, items) { let cents = 0; for i in 0..items { cents += item_price(id + i); } cents }
fn price(id, items, orders) { let cents = basket(id, items); if is_loyal(orders) { cents = rebate(cents); } if cents < 5000 { cents += 499; } rule7(cents) }
