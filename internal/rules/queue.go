package rules

import (
	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

func (s *step) enqueue(q int, message model.Value, hops int) {
	queue := &s.w.Queues[q]
	queue.Messages = append(queue.Messages, Message{message, hops, s.w.timer(s.Scenario.DeliveryLag, false)})
}

func (s *step) dequeue(m Move) Message {
	queue := &s.w.Queues[m.Queue]
	message := queue.Messages[m.Position]
	// Shifting the front, not the back, keeps an in-order delivery constant in time.
	copy(queue.Messages[1:], queue.Messages[:m.Position])
	queue.Messages = queue.Messages[1:]
	s.event.Op.Value = message.Value
	return message
}

func (s *step) deliver(m Move) {
	message := s.dequeue(m)
	if m.Duplicate {
		s.enqueue(m.Queue, message.Value, message.Hops)
	}
	s.w.Queues[m.Queue].Busy = true
	handler := &Actor{Role: model.RoleOnMessage, Origin: optree.OnMessage, Node: m.Queue - 1, Hops: message.Hops}
	if m.Queue == ChangeStream {
		handler.Role, handler.Origin, handler.Node = model.RoleOnCommit, optree.OnCommit, 0
		handler.Message = message.Value.(value.Row)
	}
	s.launch(handler, message.Value)
}
