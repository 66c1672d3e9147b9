package paged_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/backend/backendtest"
	"github.com/ecsctl/ecsctl/world/internal/paged"
)

func TestConformance(t *testing.T) {
	backendtest.Run(t, func(*testing.T) backend.Backend { return paged.New() })
}
