package formula

// truth returns whether a formula holds in the box: 0, 1 or both.
func (r *reasoner) truth(e *Expr) interval {
	r.work++
	if r.work > r.limit {
		r.giveUp()
		return eitherWay
	}
	for _, a := range r.assumptions {
		if a.condition.Same(e) {
			return just(fromBool(a.holds))
		}
	}
	switch e.op {
	case opNot:
		inner := r.truth(e.args[0])
		return interval{fromBool(inner.high.Sign() == 0), fromBool(inner.low.Sign() == 0)}
	case opAnd, opOr:
		return r.connective(e)
	}
	d, _ := r.sides(e)
	o := opNotEqual
	if e.op.isComparison() {
		o = e.op
	}
	can, cannot := false, false
	for sign := d.low.Sign(); sign <= d.high.Sign(); sign++ {
		can, cannot = can || holds(o, sign), cannot || !holds(o, sign)
	}
	return interval{fromBool(can && !cannot), fromBool(can)}
}

// sides returns the left side of a comparison less its right. Any other formula is compared with 0.
func (r *reasoner) sides(e *Expr) (value, bool) {
	if !e.op.isComparison() {
		return r.difference(r.evaluate(e), known(Int{}))
	}
	left := r.evaluate(e.args[0])
	return r.difference(left, r.evaluate(e.args[1]))
}

func (r *reasoner) connective(e *Expr) interval {
	goesOn := e.op == opAnd
	decided := just(fromBool(!goesOn))
	first := r.truth(e.args[0])
	if first.isSingle() && first.isZero() == goesOn {
		return decided
	}
	saved := r.mark()
	defer func() { r.knowledge = saved }()
	if !first.isSingle() {
		r.assume(e.args[0], goesOn)
	}
	if r.impossible {
		return decided
	}
	switch second := r.truth(e.args[1]); {
	case r.impossible:
		return decided
	case first.isSingle():
		return second
	default:
		return second.join(decided)
	}
}

// assume narrows the knowledge to where a condition is true, or false.
func (r *reasoner) assume(e *Expr, isTrue bool) {
	switch {
	case r.work > r.limit || r.impossible:
		return
	case e.op == opNot:
		r.assume(e.args[0], !isTrue)
		return
	case e.op == opAnd && isTrue, e.op == opOr && !isTrue:
		r.assume(e.args[0], isTrue)
		r.assume(e.args[1], isTrue)
	case e.op == opAnd || e.op == opOr:
		if first := r.truth(e.args[0]); first.isSingle() && first.isZero() == isTrue {
			r.assume(e.args[1], isTrue)
		}
	default:
		r.assumeComparison(e, isTrue)
	}
	r.assumptions = append(r.assumptions, assumption{e, isTrue})
}

func (r *reasoner) assumeComparison(e *Expr, isTrue bool) {
	d, hasForm := r.sides(e)
	if !hasForm {
		return
	}
	o := opNotEqual
	if e.op.isComparison() {
		o = e.op
	}
	allowed := interval{anyValue.high, anyValue.low}
	for sign, part := range [...]interval{{anyValue.low, NewInt(-1)}, just(Int{}), {one, anyValue.high}} {
		part = part.meet(d.interval)
		if holds(o, sign-1) == isTrue && !part.isEmpty() {
			allowed = allowed.join(part)
		}
	}
	r.learn(d.form, allowed)
}
