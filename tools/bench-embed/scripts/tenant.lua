discount = 15
function is_loyal(orders) return orders > 10 end
function rebate(cents) return cents * (100 - discount) // 100 end
function basket(id, items) local cents = 0 for i = 0, items - 1 do cents = cents + item_price(id + i) end return cents end
function price(id, items, orders) local cents = basket(id, items) if is_loyal(orders) then cents = rebate(cents) end if cents < 5000 then cents = cents + 499 end return rule7(cents) end
